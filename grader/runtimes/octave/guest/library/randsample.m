function y = randsample(population, k, replace, weights)
  % As in MATLAB, a single number n stands for 1:n.
  if nargin < 2 || ~isvector(population) || isempty(population)
    error('MATLAB:randsample', 'randsample needs a population that is a non-empty vector, and a count.');
  end
  if nargin < 3, replace = false; end
  if nargin < 4, weights = []; end
  if isscalar(population) && isnumeric(population)
    population = (1:population)';
  end
  if ~isempty(weights) && ~replace && k > 1
    error('MATLAB:randsample', 'randsample does not support weighted sampling without replacement.');
  end
  y = population(bm_draw(numel(population), k, replace, weights));
end
