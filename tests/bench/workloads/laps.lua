-- A story's node that jumps to itself.
local lap, best = 0, 0
local function start()
    lap = lap + 1
    if lap % 7 == 3 and lap > best then best = lap end
    if lap < 5000000 then return start() end
    print(best)
end
start()
