function y = binornd(n, p, varargin)
  if nargin == 2
    varargin = {size(n + p)};
  end
  y = zeros(varargin{:});
  for trial = 1:max(n(:))
    y = y + (rand(size(y)) < p & trial <= n);
  end
end
