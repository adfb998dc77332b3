function y = unifrnd(low, high, varargin)
  if nargin == 2
    varargin = {size(low + high)};
  end
  y = low + (high - low) .* rand(varargin{:});
end
