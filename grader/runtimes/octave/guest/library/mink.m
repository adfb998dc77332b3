function [y, places] = mink(x, k, dimension)
  if nargin < 3
    dimension = [find(size(x) ~= 1, 1), 1](1);
  end
  [y, places] = sort(x, dimension);
  index = repmat({':'}, 1, ndims(x));
  index{dimension} = 1:min(k, size(x, dimension));
  y = y(index{:});
  places = places(index{:});
end
