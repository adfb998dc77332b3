function folder = uigetdir(varargin)
  folder = bm_state().home;
end
