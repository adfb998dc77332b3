function y = bm_mean(x, varargin)
  if nargin == 1 && isa(x, 'double')
    if isvector(x) || size_equal(x, [])
      y = sum(x) / numel(x);  % NaN for [], as in MATLAB
      return
    end
  end
  y = mean(x, varargin{:});
end
