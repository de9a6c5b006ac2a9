// An add-on for practice rounds: a team that leads gives half of its score to its rival.

package Handicap {
   function FlagGame::award(%this, %team, %points) {
      Parent::award(%this, %team, %points);
      if (MissionGroup.mode == "practice")
         shareLead(%team, %team $= "Red" ? "Blue" : "Red");
   }
};

function shareLead(%team, %rival) {
   if ($Score[%team] <= $Score[%rival])
      return;
   %share = $Score[%team] / 2;
   $Score[%team] -= %share;
   $Score[%rival] += %share;
}
