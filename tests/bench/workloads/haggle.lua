local stock, gold, flags = 50, 0, {}
for visit = 0, 5999999 do
    local offer, turn = (visit * 7 + stock) % 23, visit % 4
    if turn == 0 then
        stock = stock + 3
    elseif turn == 1 then
        if offer > 11 and stock > 0 then stock, gold = stock - 1, gold + offer end
    elseif turn == 2 then
        flags[offer % 4 + 1] = not flags[offer % 4 + 1]
    elseif flags[2] then
        stock = stock > 40 and stock - 7 or stock
    end
    if visit % 1000 == 0 then print(string.format("I have %d left, and %d crowns.", stock, gold)) end
end
