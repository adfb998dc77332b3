function y = normrnd(mu, sigma, varargin)
  if nargin == 2
    varargin = {size(mu + sigma)};
  end
  y = mu + sigma .* randn(varargin{:});
end
