$runs++;
function count() { $calls++; }
count();
