"""The host's end of the two pipes to a guest.

The guest writes frames to TO_HOST_FD and reads one reply to each from FROM_HOST_FD, all little-endian.
A frame is two int32, a kind and a value:

    STEP     the action, from 0
    RESET    0
    MESSAGE  the length of the UTF-8 JSON object that follows

A reply is four float64: the state from 0, the reward, terminated and truncated; all 0 after a message.
The messages, in this order:

    {"event": "started"}    the guest is up and no student code has run; the clock starts
    {"event": "finished", "ending": "returned" | "raised" | "unsupported" | "memory" | "disk" | "processes",
     "arrays": {NAME: {"shape": [...], "data": base64 of float64 in row-major order}},
     "description": "", "notes": {}, "error": "", "traceback": ""}    the clock stops
    {"event": "drew", "drawings": [Sketch or Image, ...]}    optional

Student code can write any of this. It gains nothing: a message only says what the call gave.
"""
