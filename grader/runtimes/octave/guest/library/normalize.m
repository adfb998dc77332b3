function y = normalize(x, method, varargin)
  if nargin == 1 || (nargin == 2 && strcmp(method, 'zscore'))
    y = (x - mean(x)) ./ std(x);
  elseif nargin == 2 && strcmp(method, 'range') && all(max(x) > min(x))
    y = (x - min(x)) ./ (max(x) - min(x));
  else
    bm_unsupported('this form of normalize');
  end
end
