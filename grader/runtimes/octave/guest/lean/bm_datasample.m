function [y, chosen] = bm_datasample(data, k, varargin)
  if nargin == 2 && k == 1 && isvector(data) && ~isempty(data)
    chosen = ceil(numel(data) * rand);
    y = data(chosen);
  else
    [y, chosen] = datasample(data, k, varargin{:});
  end
end
