typed-in-path: {fails: optimality, bug: typed-in-path}
greedy-walk: {fails: optimality, bug: greedy-walk}
two-step-lookahead: {fails: optimality, bug: two-step-lookahead}
jump: {fails: path, bug: jump}
crash: {fails: output, bug: crash}
actions-for-states: {fails: output, bug: actions-for-states}
missing-entry: {fails: files, bug: missing-entry}
