function [sorted, order] = bm_sortrows(x, varargin)
  direction = 1;
  if nargin > 1 && any(strcmp(varargin{end}, {'ascend', 'descend'}))
    direction = 1 - 2 * strcmp(varargin{end}, 'descend');
    varargin(end) = [];
  end
  keys = [varargin, {1:size(x, 2)}]{1};
  if isa(x, 'table')
    [~, order] = sortrows(x{:, keys}, direction * (1:size(x{:, keys}, 2)));
  else
    [~, order] = sortrows(x, direction * keys);
  end
  sorted = x(order, :);
end
