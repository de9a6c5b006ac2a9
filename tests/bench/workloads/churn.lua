-- Short-lived arrays and entities, and messages to a group.
local total, spark, sparks = 0, {}, {}
spark.__index = spark
function spark:burn()
    for _, part in ipairs({ self.life, self.life + 1, self.life + 2 }) do total = total + part end
    self.life = self.life - 1
end
for _ = 1, 20000 do
    for _ = 1, 20 do sparks[#sparks + 1] = setmetatable({ life = 3 }, spark) end
    local living = {}
    for _, each in ipairs(sparks) do
        each:burn()
        if each.life > 0 then living[#living + 1] = each end
    end
    sparks = living
end
print(total)
