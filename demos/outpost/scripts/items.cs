// Flags, and the players who carry them off.

datablock ItemData(Flag) {
   worth = 100;
};

datablock PlayerData(Scout) {
   speed = 15;
};

function Player::capture(%this, %flag) {
   %flag.timesTaken++;
   announce(%this.getName() SPC "takes the" SPC %flag.getGroup().getName() SPC "flag.");
   Game.onCapture(%this, %flag);
}
