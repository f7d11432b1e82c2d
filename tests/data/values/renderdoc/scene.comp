#version 450
struct Key { vec2 dir; float gain; };
struct Item { mat3x2 turn; Key key; int tags[2]; uint id; };
layout(binding=0) buffer Scene { mat4 view; Key key; float gain; Key keys[2]; mat2 ms[2]; float grid[2][2]; float one[1]; Item items[]; };
layout(binding=1) buffer Out { float o[]; };
void main() { o[0] = view[3][1]; o[1] = key.gain; o[2] = gain; o[3] = keys[1].dir.y; o[4] = ms[1][0][1]; o[5] = grid[1][0]; o[6] = one[0];
 o[7] = items[1].turn[2][0]; o[8] = items[1].key.gain; }
