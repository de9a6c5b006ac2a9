local gifts, last = {}, ""
local function vector(text)
    local x, y, z = text:match("^(%S+) (%S+) (%S+)")
    return tonumber(x), tonumber(y), tonumber(z)
end
local function handle(sender, line)
    local command = line:match("^%S+"):lower()
    if command == "/move" then
        local ax, ay, az = vector(sender.position)
        local bx, by, bz = vector(line:match(" (.*)"))
        sender.position = string.format("%g %g %g", ax + bx, ay + by, az + bz)
    elseif command == "/give" then
        local item, count = line:match("^%S+ (%S+) (%S+)")
        gifts[item] = (gifts[item] or 0) + tonumber(count)
    else
        for word in line:gmatch("%S+") do sender.letters = sender.letters + #word end
        last = sender.nick .. ": " .. line
    end
end
local player = { nick = "Ayla", position = "0 0 0", letters = 0 }
for i = 0, 59999 do
    handle(player, "/MOVE " .. i % 3 - 1 .. " " .. i % 2 .. " 0.5")
    handle(player, "/give rope" .. i % 4 .. " " .. i % 7)
    handle(player, "the flag is at " .. i % 100)
end
print(player.position .. " " .. gifts.rope2 .. " " .. player.letters .. " " .. last)
