function y = bm_repmat(x, m, n, varargin)
  count = nargin;
  if count == 3 && isreal(x) && size_equal(x, m, n, 1)
    y = x(ones(m, n));
  elseif count == 2
    y = repmat(x, m);
  else
    y = repmat(x, m, n, varargin{:});
  end
end
