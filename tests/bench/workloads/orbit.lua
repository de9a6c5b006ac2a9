-- Float arithmetic and a built-in function.
do
    local sqrt = math.sqrt
    local x, y, vx, vy = 1.0, 0.0, 0.0, 1.0
    for _ = 1, 4000000 do
        local r = sqrt(x * x + y * y)
        local pull = 0.0001 / (r * r * r)
        vx = vx - x * pull
        vy = vy - y * pull
        x = x + vx * 0.0001
        y = y + vy * 0.0001
    end
    print(math.floor(math.abs(x) * 1000))
end
