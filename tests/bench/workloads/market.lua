local story, visits = { day = 0, coins = 10, mood = "calm" }, { Bank = 0 }
local function stall()
    if story.mood == "calm" and visits.Bank > 0 then
        story.coins = story.coins + math.min(story.day % 7, 4)
    else
        story.coins = story.coins + 3
        story.mood = "calm"
    end
end
local function bank()
    story.coins = math.floor(story.coins / 3)
    if visits.Bank % 2 == 0 then story.mood = "glad" end
    visits.Bank = visits.Bank + 1
end
repeat
    story.day = story.day + 1
    stall()
    if story.coins > 40 then bank() end
    if story.day % 100 == 0 then
        print("Trader: Day " .. story.day .. ", and I feel " .. story.mood .. " with " .. story.coins .. " coins.")
    end
until story.day >= 1000000
