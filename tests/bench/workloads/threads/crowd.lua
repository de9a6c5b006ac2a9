local bounces = 0
local yield, wrap = coroutine.yield, coroutine.wrap

local function walk(self)
  yield()
  while true do
    self.x = self.x + self.pace
    if self.x > 500 or self.x < 0 then
      self.pace = -self.pace
      bounces = bounces + 1
    end
    yield()
  end
end

local walkers, threads = {}, {}
for i = 1, 10000 do
  walkers[i], threads[i] = { x = 0, pace = 0 }, wrap(walk)
  threads[i](walkers[i])
  walkers[i].pace = (i - 1) % 7 + 1
end
for _ = 1, 1000 do
  for i = 1, #threads do threads[i]() end
end
local total = 0
for _, walker in ipairs(walkers) do total = total + walker.x end
print(bounces .. " " .. total)
