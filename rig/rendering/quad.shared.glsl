#version 330 core

const int SPHERE = 0, SEGMENT = 1, GLYPH = 2, CIRCLE = 3, SQUARE = 4, TRIANGLE = 5;
const int PLAIN = 0, DOTS = 1, PLAID = 2, WAVES = 3;

// What the vertex shader hands on. Points are in cm from the item's first point.
#define LOOK flat int kind; flat int pattern; flat vec3 colour;
#define FORM flat float radius; flat vec2 end; flat vec4 neighbours;
