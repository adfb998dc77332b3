function y = unidrnd(n, varargin)
  if nargin == 1
    varargin = {size(n)};
  end
  y = ceil(n .* rand(varargin{:}));
  y(n < 1 | n ~= fix(n) | isnan(y)) = NaN;
end
