function choice = menu(varargin)
  choice = 1;
end
