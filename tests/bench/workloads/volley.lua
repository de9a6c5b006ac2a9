local Shot, shots, fired = {}, {}, 0
Shot.__index = Shot
function Shot:onAdd() fired = fired + 1 end
function Shot:delete()
    for i = #shots, 1, -1 do
        if shots[i] == self then return table.remove(shots, i) end
    end
end
function Shot:fly()
    self.range = self.range - self.speed
    if self.range <= 0 then self:delete() end
end
for frame = 0, 59999 do
    local shot = setmetatable({ speed = 1 + frame % 3, range = 24 }, Shot)
    shot:onAdd()
    shots[#shots + 1] = shot
    for i = #shots, 1, -1 do shots[i]:fly() end
end
print(fired .. " " .. #shots)
