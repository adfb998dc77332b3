function Q = baseline()
  % The fixed workload against which CPU times are measured: Q-learning on a ring of 20 states.
  Q = zeros(20, 2);
  s = 1;
  for k = 1:4000
    [~, a] = max(Q(s, :));
    if rand < 0.3
      a = 3 - a;
    end
    s2 = mod(s + 2 * a - 4, 20) + 1;
    Q(s, a) = Q(s, a) + 0.1 * ((s2 == 10) + 0.9 * max(Q(s2, :)) - Q(s, a));
    s = s2;
  end
end
