// Arrays, which are joined names: of globals, of fields and of locals, with one index and with two.
function Crate::put(%this, %slot, %item) {
    %this.item[%slot] = %item;
    %this.stock[%item]++; // hot: %this.stock[%item] < 0
}
function Crate::worth(%this) {
    for (%i = 0; %i < 8; %i++)
        %sum += $Price[%this.item[%i]];
    return %sum;
}
function run() {
    $Kind[0] = "ammo"; $Kind[1] = "mine"; $Kind[2] = "repairKit";
    for (%i = 0; %i < 3; %i++)
        $Price[$Kind[%i]] = 2 + %i * 3;
    for (%x = 0; %x < 16; %x++)
        for (%y = 0; %y < 16; %y++) {
            $Cell[%x, %y] = new ScriptObject() { class = Crate; };
            for (%i = 0; %i < 8; %i++)
                $Cell[%x, %y].put(%i, "ammo");
        }
    for (%i = 0; %i < 500000; %i++) {
        %crate = $Cell[%i % 16, %i % 13];
        %crate.put(%i % 8, $Kind[%i % 3]);
        %seen[%crate.worth()]++;
    }
    echo(%seen[19] SPC $Cell[3, 4].stock["mine"]);
}
run();
