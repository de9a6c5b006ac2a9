local Crate, kinds, prices, cells, seen = {}, { [0] = "ammo", "mine", "repairKit" }, {}, {}, {}
Crate.__index = Crate
function Crate:put(slot, item)
    self.item[slot] = item
    self.stock[item] = (self.stock[item] or 0) + 1
end
function Crate:worth()
    local sum = 0
    for i = 0, 7 do sum = sum + prices[self.item[i]] end
    return sum
end
for i = 0, 2 do prices[kinds[i]] = 2 + i * 3 end
for x = 0, 15 do
    cells[x] = {}
    for y = 0, 15 do
        cells[x][y] = setmetatable({ item = {}, stock = {} }, Crate)
        for i = 0, 7 do cells[x][y]:put(i, "ammo") end
    end
end
for i = 0, 499999 do
    local crate = cells[i % 16][i % 13]
    crate:put(i % 8, kinds[i % 3])
    local worth = crate:worth()
    seen[worth] = (seen[worth] or 0) + 1
end
print(seen[19] .. " " .. cells[3][4].stock.mine)
