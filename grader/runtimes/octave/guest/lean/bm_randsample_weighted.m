function y = bm_randsample_weighted(population, weights)
  % One draw. A call of a built-in function costs as much as ten operators, so operators do the checking.
  n = numel(weights);
  if n > 1 && numel(population) == n && weights >= 0
    edges = cumsum(weights);
    total = edges(n);
    if total * 1e-200 > 0 && total < 1e308  % only a double can be that small
      y = population(lookup(edges, rand * total) + 1);
      return
    end
  end
  if isscalar(population) && isnumeric(population) && population >= 2
    y = bm_randsample_weighted(1:population, weights);
  else
    y = randsample(population, 1, true, weights);
  end
end
