local steps = 0
local yield = coroutine.yield

local function walk(paces)
  for _ = 1, paces do
    steps = steps + 1
    yield()
  end
end

local guards = {}
for i = 1, 10 do
  guards[i] = coroutine.wrap(function()
    for _ = 1, 100000 do walk(5) end
  end)
end
for _ = 0, 500000 do
  for i = 1, #guards do guards[i]() end
end
print(steps)
