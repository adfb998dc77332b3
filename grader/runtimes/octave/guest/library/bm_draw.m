function chosen = bm_draw(n, k, replace, weights)
  % A column of k indices from 1:n.
  if (n < 1 && k > 0) || (~replace && k > n)
    error('MATLAB:sample', 'Cannot draw %d from a population of %d.', k, n);
  elseif isempty(weights) && replace
    chosen = randi(n, k, 1);
  elseif isempty(weights)
    chosen = randperm(n, k)';
  elseif numel(weights) ~= n || ~(all(weights >= 0) && sum(weights) > 0)
    error('MATLAB:sample', 'The weights must be %d non-negative numbers, and one must be positive.', n);
  elseif replace || k == 1
    edges = cumsum(double(weights(:)));
    chosen = min(lookup(edges, rand(k, 1) * edges(end)) + 1, n);
  else
    [~, order] = sort(-log(rand(n, 1)) ./ weights(:));
    chosen = order(1:k);
  end
end
