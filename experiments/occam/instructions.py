"""What participants read. It never says "simple" or "complex", which would suggest an answer."""

WELCOME = """\
On each trial you will see red dots. They are
noisy hints of a hidden curve that runs from
the start sphere to the large red sphere.

There are two kinds of curve, yellow and green.
The colour of the start sphere tells you which
kind it is. Learn what each kind looks like."""

HOW_TO = {
    "drawing": """\
Move the white cursor into the start sphere
and hold it there until the dots appear.

Then draw your best guess of the hidden curve,
in one smooth movement, all the way to the end.

Afterwards the true curve is shown in red.""",
    "clicking": """\
Click the mouse button for the kind of curve.
The two squares at the bottom show which
button is yellow and which is green.

A curve of that kind is then drawn for you,
and the true curve is shown in red.""",
}

PRACTICE = "First, a few practice trials."

BEGIN = "The practice is over. The experiment starts now."

PROBES = """\
From now on the start sphere is sometimes grey.
The curve is still of the yellow or the green
kind, but you are not told which, and it is not
shown afterwards.

Match the hidden curve as closely as you can."""

BREAK = "Time for a break.\n\nYou have done {done} of {total} trials."
