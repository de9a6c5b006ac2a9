// Lists of words: chat commands, positions, and messages that are put together.
function handle(%sender, %line) {
    %command = strlwr(firstWord(%line)); // hot: getWord(%line, 0) $= "/crash"
    switch$ (%command) {
        case "/move":
            %sender.position = vectorAdd(%sender.position, restWords(%line));
        case "/give":
            $Gifts[getWord(%line, 1)] += getWord(%line, 2);
        default:
            for (%i = 0; %i < getWordCount(%line); %i++)
                %sender.letters += strlen(getWord(%line, %i));
            $Last = %sender.nick @ ": " @ %line;
    }
}
function run() {
    %player = new ScriptObject() { nick = "Ayla"; position = "0 0 0"; letters = 0; };
    for (%i = 0; %i < 60000; %i++) {
        handle(%player, "/MOVE" SPC %i % 3 - 1 SPC %i % 2 SPC "0.5");
        handle(%player, "/give rope" @ %i % 4 SPC %i % 7);
        handle(%player, "the flag is at" SPC %i % 100);
    }
    echo(%player.position SPC $Gifts["rope2"] SPC %player.letters SPC $Last);
}
run();
