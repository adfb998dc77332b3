function y = bm_randsample(population, k, replace, weights)
  % Each call of a built-in function costs as much as ten operators, so one draw makes as few as it can.
  n = numel(population);
  count = nargin;
  if k == 1
    if n == 1 && isnumeric(population) && population > 1
      n = population;
      population = 1:n;
    end
    if n > 1 && count < 4
      y = population(ceil(n * rand));
      return
    elseif n > 1 && numel(weights) == n
      edges = cumsum(weights);
      total = edges(n);
      if total > 0 && total < 1e308 && min(weights) >= 0 && isa(total, 'double')
        y = population(lookup(edges, rand * total) + 1);
        return
      end
    end
  end
  if count < 3, replace = false; end
  if count < 4, weights = []; end
  y = randsample(population, k, replace, weights);
end
