function [y, chosen] = bm_datasample(data, k, varargin)
  count = nargin;
  n = numel(data);
  if k == 1 && n > 1 && isvector(data)
    if count == 2
      chosen = ceil(n * rand);
      y = data(chosen);
      return
    elseif count == 4 && strcmpi(varargin{1}, 'Weights')
      chosen = bm_randsample_weighted(1:n, varargin{2});
      y = data(chosen);
      return
    end
  end
  [y, chosen] = datasample(data, k, varargin{:});
end
