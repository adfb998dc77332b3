function y = bm_randsample_once(population)
  n = numel(population);
  if n > 1
    y = population(ceil(n * rand));
  elseif n && isnumeric(population) && population >= 2
    y = bm_randsample_once(1:population);
  else
    y = randsample(population, 1);
  end
end
