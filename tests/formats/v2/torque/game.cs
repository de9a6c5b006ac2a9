datablock ItemData(Gem) { worth = 5; };

function Gem::collect(%this, %count) { return %this.worth * %count; }

package Generous {
    function Gem::collect(%this, %count) { return Parent::collect(%this, %count) + 1; }
};

function report(%who) {
    switch$ (%who) {
        case "Ayla" or "Odile": echo(%who SPC "has" SPC $total);
        default: echo("nobody");
    }
}

new SimGroup(Mission) { new ScriptObject(Gate) { height[0] = 2.5; }; };
activatePackage(Generous);
for (%i = 0; %i < 3; %i++)
    $total += $score[%i, "a"] = Gem.collect(%i) | 1;
foreach (%member in Mission) echo(%member.getName() TAB %member.height0);
eval("$total += roll();");
schedule(100, 0, report, username());
