// A deathmatch: classes, datablocks, a package over a method, and scores by name.
datablock ItemData(Blaster) { damage = 7; reload = 2; };
datablock ItemData(Mortar) { damage = 31; reload = 5; };

function Fighter::isReady(%this) {
    return %this.cooldown <= 0;
}
function Fighter::damage(%this, %attacker, %amount) {
    %this.health -= %amount; // hot: %this.health < -100 || %attacker.team $= "ghost"
    if (%this.health > 0)
        return;
    %this.health = %this.maxHealth;
    %attacker.kills++;
    $Score[%attacker.team]++;
}
function Medic::think(%this, %foe) {
    if (%this.health < %this.maxHealth)
        %this.health++;
    Fighter::think(%this, %foe);
}
function Fighter::think(%this, %foe) {
    if (!%this.isReady()) {
        %this.cooldown--;
    } else if (%foe.team !$= %this.team) {
        %this.cooldown = %this.weapon.reload;
        %foe.damage(%this, %this.weapon.damage);
    }
}
package Armour {
    function Fighter::damage(%this, %attacker, %amount) {
        Parent::damage(%this, %attacker, %amount - %this.armour);
    }
};
activatePackage(Armour);

function play(%rounds) {
    %all = new SimSet();
    for (%i = 0; %i < 40; %i++) {
        %fighter = new ScriptObject() {
            class = %i % 5 ? Fighter : Medic;
            superClass = %i % 5 ? "" : Fighter;
            team = %i % 3 ? "Sun" : "Moon";
            weapon = %i % 4 ? Blaster : Mortar;
            health = 100; maxHealth = 100; armour = %i % 3; cooldown = 0; kills = 0;
        };
        %all.add(%fighter);
    }
    for (%round = 0; %round < %rounds; %round++) {
        %count = %all.getCount();
        for (%i = 0; %i < %count; %i++)
            %all.getObject(%i).think(%all.getObject((%i + %round) % %count));
    }
    echo($Score["Sun"] SPC $Score["Moon"] SPC %all.getObject(4).kills);
}
play(50000);
