function [y, chosen] = datasample(data, k, varargin)
  dimension = [find(size(data) ~= 1, 1), 1](1);
  if ~isempty(varargin) && isnumeric(varargin{1})
    dimension = varargin{1};
    varargin(1) = [];
  end
  replace = true;
  weights = [];
  for place = 1:2:numel(varargin)
    if strcmp(validatestring(char(varargin{place}), {'Replace', 'Weights'}), 'Replace')
      replace = varargin{place + 1};
    else
      weights = varargin{place + 1};
    end
  end
  chosen = bm_draw(size(data, dimension), k, replace, weights)';
  index = repmat({':'}, 1, ndims(data));
  index{dimension} = chosen;
  y = data(index{:});
end
