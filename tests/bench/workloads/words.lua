-- Cutting and measuring text, and values of any type.
do
    local text, vowels = "the quick brown fox jumps over the lazy dog", 0
    for _ = 1, 60000 do
        for i = 1, #text do
            local letter = text:sub(i, i)
            if letter == "e" or letter == "o" then vowels = vowels + 1 end
        end
    end
    print(vowels)
end
