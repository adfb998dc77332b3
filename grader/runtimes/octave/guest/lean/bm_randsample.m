function y = bm_randsample(population, k, varargin)
  n = numel(population);
  if k == 1
    if n == 1 && population >= 1 && isnumeric(population)
      n = population;
      population = 1:n;
    end
    if n > 1 && isvector(population)
      switch nargin
        case {2, 3}
          y = population(ceil(n * rand));
          return
        case 4
          weights = varargin{2};
          edges = cumsum(weights);
          if numel(edges) == n && edges(n) > 0 && edges(n) < 1e308 && weights >= 0
            y = population(lookup(edges, rand * edges(n)) + 1);
            return
          end
      end
    end
  end
  y = randsample(population, k, varargin{:});
end
