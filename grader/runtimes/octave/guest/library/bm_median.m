function y = bm_median(x, varargin)
  if nargin == 1 && isempty(x) && (isvector(x) || size_equal(x, []))
    y = NaN;
  else
    y = median(x, varargin{:});
  end
end
