local store, Hut, Worker = {}, {}, {}
Hut.__index, Worker.__index = Hut, Worker
function Hut:take(wanted)
    local given = math.min(wanted, self.stock)
    self.stock = self.stock - given
    return given
end
function Worker:think(huts, frame)
    self.tired = self.tired + 0.25
    if self.state == "idle" then
        self.target = huts[(frame + self.load) % #huts + 1]
        self.state = "fetch"
    elseif self.state == "fetch" then
        self.load = self.target:take(3)
        self.state = self.load > 0 and "carry" or "idle"
    elseif self.tired > 2.0 then
        store[self.target.good] = (store[self.target.good] or 0) + self.load
        self.tired = 0.0
        self.state = "idle"
    end
end
local goods, huts, workers = { "wood", "stone", "grain" }, {}, {}
for i = 0, 11 do huts[i + 1] = setmetatable({ good = goods[i % 3 + 1], stock = 0 }, Hut) end
for i = 1, 50 do workers[i] = setmetatable({ state = "idle", load = 0, tired = 0.0 }, Worker) end
for frame = 0, 59999 do
    for _, each in ipairs(huts) do each.stock = each.stock + 1 end
    for _, each in ipairs(workers) do each:think(huts, frame) end
end
print(store.wood .. " " .. store.grain)
