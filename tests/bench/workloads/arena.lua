local Blaster, Mortar, score = { damage = 7, reload = 2 }, { damage = 31, reload = 5 }, {}
local Fighter = {}
Fighter.__index = Fighter
local Medic = setmetatable({}, Fighter)
Medic.__index = Medic

function Fighter:isReady() return self.cooldown <= 0 end
function Fighter:damage(attacker, amount)
    self.health = self.health - amount
    if self.health > 0 then return end
    self.health = self.maxHealth
    attacker.kills = attacker.kills + 1
    score[attacker.team] = (score[attacker.team] or 0) + 1
end
function Medic:think(foe)
    if self.health < self.maxHealth then self.health = self.health + 1 end
    Fighter.think(self, foe)
end
function Fighter:think(foe)
    if not self:isReady() then
        self.cooldown = self.cooldown - 1
    elseif foe.team ~= self.team then
        self.cooldown = self.weapon.reload
        foe:damage(self, self.weapon.damage)
    end
end
local parent = Fighter.damage
function Fighter:damage(attacker, amount) parent(self, attacker, amount - self.armour) end

local all = {}
for i = 0, 39 do
    all[i + 1] = setmetatable({
        team = i % 3 ~= 0 and "Sun" or "Moon",
        weapon = i % 4 ~= 0 and Blaster or Mortar,
        health = 100, maxHealth = 100, armour = i % 3, cooldown = 0, kills = 0,
    }, i % 5 ~= 0 and Fighter or Medic)
end
for round = 0, 49999 do
    local count = #all
    for i = 0, count - 1 do all[i + 1]:think(all[(i + round) % count + 1]) end
end
print(score.Sun .. " " .. score.Moon .. " " .. all[5].kills)
