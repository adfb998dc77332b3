% Task 1 and Task 2: go right or down, whichever pays more.
qevalstates = 1;
while qevalstates(end) ~= 100
    s = qevalstates(end);
    if qevalreward(s, 2) >= qevalreward(s, 3)
        qevalstates(end + 1, 1) = s + 10;
    else
        qevalstates(end + 1, 1) = s + 1;
    end
end
