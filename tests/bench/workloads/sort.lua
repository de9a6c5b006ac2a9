-- Appending, recursion and swaps: a quicksort.
---@param items integer[]
---@param low integer
---@param high integer
local function sort(items, low, high)
    if low >= high then return end
    local pivot, i, j = items[math.floor((low + high) / 2)], low, high
    while i <= j do
        while items[i] < pivot do i = i + 1 end
        while items[j] > pivot do j = j - 1 end
        if i <= j then
            items[i], items[j] = items[j], items[i]
            i, j = i + 1, j - 1
        end
    end
    sort(items, low, j)
    sort(items, i, high)
end
local items, seed = {}, 1
for _ = 1, 600000 do
    seed = (seed * 75 + 74) % 65537
    items[#items + 1] = seed
end
sort(items, 1, #items)
print(items[300001])
