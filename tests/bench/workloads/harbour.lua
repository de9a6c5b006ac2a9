local story, visited = { day = 0, fish = 0, sold = 0 }, {}
local function boat()
    visited.Boat = true
    story.fish = story.fish + story.day % 5
end
local function quay()
    if story.tide == "low" and story.fish > 3 and visited.Boat then
        story.fish = story.fish - 2
        story.sold = story.sold + 2
    end
    if story.day % 100 == 0 then print("Skipper: Day " .. story.day .. ", and " .. story.sold .. " are sold.") end
end
repeat
    story.day = story.day + 1
    if story.day % 4 == 0 then
        story.tide = "high"
        boat()
    else
        story.tide = "low"
    end
    quay()
until story.day >= 1000000
