#version 330 core

const int SPHERE = 0, SEGMENT = 1, GLYPH = 2, CIRCLE = 3, SQUARE = 4, TRIANGLE = 5;
const int PLAIN = 0, DOTS = 1, PLAID = 2, WAVES = 3;

// What the vertex shader hands on. Points are in cm from the item's first point.
struct Quad {
    int kind;
    vec3 colour;
    float radius;
    vec2 end;
    vec4 neighbours;
    int pattern;
};
