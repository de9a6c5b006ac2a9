local place, speed, label, laps = { 0, 0, 0, 0, 0, 0, 0, 0 }, { 0, 0, 0, 0, 0, 0, 0, 0 }, "", 0
local function clamp(value, low, high)
    return value < low and low or value > high and high or value
end
for frame = 0, 299999 do
    for i = 1, 8 do
        local gap = math.abs(place[1] - place[i])
        speed[i] = clamp(speed[i] + gap % 3 - frame % 2, 1, 4 + i)
        place[i] = place[i] + speed[i]
        if place[i] >= 100 then
            place[i] = place[i] - 100
            laps = laps + 1
            label = "racer " .. i - 1 .. ", lap " .. laps
        end
    end
end
print(label)
