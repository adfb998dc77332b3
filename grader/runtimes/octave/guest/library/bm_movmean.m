function y = bm_movmean(x, window, varargin)
  % Octave's own refuses a window that is longer than the data, or even in length.
  if nargin > 2 || ~ismatrix(x) || ~all(isfinite(x(:)))
    y = movmean(x, window, varargin{:});
    return
  elseif isrow(x) && ~isscalar(x)
    y = bm_movmean(x', window)';
    return
  elseif isscalar(window)
    window = [floor(window / 2), ceil(window / 2) - 1];
  end
  first = max((1:rows(x))' - window(1), 1);
  last = min((1:rows(x))' + window(2), rows(x));
  totals = cumsum([zeros(1, columns(x)); double(x)]);
  y = (totals(last + 1, :) - totals(first, :)) ./ (last - first + 1);
end
