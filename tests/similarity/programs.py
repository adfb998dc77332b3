"""Programs to compare, and the disguises that a copier uses."""

import ast
import builtins
import random

from grader.intake.submission import Submission


def submission(text, path="solution.py"):
    return Submission("submission", {path: text.encode()})


def program(seed, functions=3):
    """A random Python program, unrelated to that of any other seed."""
    rng = random.Random(seed)

    def value(depth):
        name = rng.choice("abcdef")
        if not depth:
            return rng.choice([name, f"{name}[{rng.choice('abc')}]", f"len({name})", f"{name}.max()", "2"])
        return f"({value(depth - 1)} {rng.choice(['+', '-', '*', '/', '<', 'and'])} {value(depth - 1)})"

    def statement():
        head = rng.choice(["", "", f"if {value(1)}:", f"while {value(1)}:", f"for f in {value(0)}:"])
        return f"    {head} {rng.choice('abcdef')} = {value(2)}\n".replace("     ", "    ")

    return "".join(f"def step{n}(a, b, c, d, e):\n" + "".join(statement() for _ in range(6)) for n in range(functions))


def disguised(text):
    """With new names, comments and layout, and its top-level parts in reverse."""
    tree = ast.parse(text)
    for node in ast.walk(tree):
        for field in ("id", "arg", "name"):
            name = getattr(node, field, None)
            if name and not hasattr(builtins, name):
                setattr(node, field, f"my_{name[::-1]}")
        if isinstance(node, ast.FunctionDef):
            node.body.insert(0, ast.Expr(ast.Constant("All my own work.\nIt's true.")))
    tree.body.reverse()
    return "# Mine.\n" + ast.unparse(tree).replace(":\n", ":  # it's a block\n\n")


M_FILE = """function Q = learn(reward, gamma)
Q = zeros(100, 4);
for trial = 1:3000
    s = 1; k = 1;
    while s ~= 100
        rate = 100 / (100 + k);
        [~, a] = max(Q(s, :)');
        if rand < rate, a = randi(4); end
        next = s + 10 * (a == 2) - 10 * (a == 4) + (a == 3) - (a == 1);
        Q(s, a) = Q(s, a) + rate * (reward(s, a) + gamma * max(Q(next, :)) - Q(s, a));
        s = next; k = k + 1;
    end
end
disp('100% done')
"""
M_COPY = """function T=train(R,g)
%{
It's all mine: x = 1
%}
T=zeros(100,4)
for n=1:2500 % don't change
  here=1
  t=1
  while here!=100
    e=100/(100+t);
    [~,move]=max(T(here,:)');
    if (rand<e)
      move=randi(4);
    endif
    there=here+10*(move==2)-10*(move==4)+ ... sideways
      (move==3)-(move==1);
    T(here,move)=T(here,move)+e*(R(here,move)+g*max(T(there,:))-T(here,move));
    here=there;t=t+1;
  endwhile
endfor
disp("finished")
"""
