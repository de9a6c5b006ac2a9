// The rules of a round.

function announce(%news) {
   echo("[" @ getSimTime() / 1000 @ "s] " @ %news);
}

function FlagGame::start(%this) {
   foreach (%team in Teams)
      $Score[%team.getName()] = 0;
   announce("The round begins at" SPC MissionGroup.title @ ".");
   %this.schedule(%this.length, "finish");
}

function FlagGame::onCapture(%this, %player, %flag) {
   %this.award(%player.getGroup().getName(), %flag.getDataBlock().worth);
}

function FlagGame::award(%this, %team, %points) {
   $Score[%team] += %points;
}

function FlagGame::finish(%this) {
   announce("Red" SPC $Score["Red"] @ ", Blue" SPC $Score["Blue"] @ ".");
   if ($Score["Red"] == $Score["Blue"])
      announce("It is a draw.");
   else
      announce(($Score["Red"] > $Score["Blue"] ? "Red" : "Blue") SPC "wins.");
}
