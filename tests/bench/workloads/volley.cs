// Objects that come and go: each shot is made, joins a group, flies for a while and is deleted.
function Shot::onAdd(%this) {
    $Fired++;
}
function Shot::fly(%this) {
    %this.range -= %this.speed; // hot: %this.range < -100
    if (%this.range <= 0)
        %this.delete();
}
function run() {
    %shots = new SimGroup();
    for (%frame = 0; %frame < 60000; %frame++) {
        %shots.add(new ScriptObject() { class = Shot; speed = 1 + %frame % 3; range = 24; });
        for (%i = %shots.getCount() - 1; %i >= 0; %i--)
            %shots.getObject(%i).fly();
    }
    echo($Fired SPC %shots.getCount());
}
run();
