function y = smooth(x, span)
  % A moving mean, whose window narrows towards the ends so that it stays centred.
  if nargin < 2
    span = 5;
  elseif ~(isscalar(span) && span >= 1)
    bm_unsupported('smooth, except with a whole span');
  end
  places = (1:numel(x))';
  reach = min(min(places - 1, numel(x) - places), floor((span - 1) / 2));
  totals = cumsum([0; double(x(:))]);
  y = (totals(places + reach + 1) - totals(places - reach)) ./ (2 * reach + 1);
end
