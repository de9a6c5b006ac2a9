// The folders beside this file hold it as the tests' own compiler writes it, in each version.
function Lamp::burn(%this, %hours, %unused)
{
   for (%hour = 1; %hour <= %hours; %hour++)
   {
      // The wick is trimmed at the second hour.
      if (%hour == 2)
         continue;
      %this.oil -= 1.5;
   }
   return %this.oil > 0 ? "lit" : "out";
}

package Loud
{
   function Lamp::burn(%this, %hours)
   {
      return strupr(Parent::burn(%this, %hours)) @ "!";
   }
};

new ScriptObject(Porch) { class = Lamp; oil = 4; };
echo(Porch.burn(3) SPC Porch.oil);
activatePackage(Loud);
echo(Porch.burn(1), 'tagged');
